package dev.dedupscan.report;

record SizeRatio(double value, double low, double high, boolean estimated) implements Ratio {}
