package dev.dedupscan.internal.core.model;

import java.io.Serializable;

/**
 * How to predict a system from a scan that holds less than the system's model needs.
 *
 * @param system the name of a built-in target, or empty for any other
 * @param rules the rules to use in place of the model, as {@code key=value,...}. With none, the
 *     model is used on its {@linkplain Cut#simplified simplified} cut.
 * @param warning a sentence on what that does to the figures
 */
public record Fallback(String system, String rules, String warning) implements Serializable {}
