package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.analysis.Target;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.report.TargetResult.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A target as its file describes it, with any overrides.
 *
 * @param source the file's name, for messages
 * @param layers the settings of the built-in target that it is like, its own, and the overrides
 * @param trustedLayers how many of the layers {@code trust} speaks for
 * @param verified the sets of canonical parameters that were compared with the real system
 */
record Definition(
    String source,
    ModelKind kind,
    String summary,
    List<String> assumptions,
    List<List<Setting>> layers,
    Trust trust,
    int trustedLayers,
    List<List<Setting>> verified) {

  /** The files of config/targets. A jar cannot be listed, so a test keeps this complete. */
  static final List<String> BUILT_IN =
      List.of(
          "zfs",
          "btrfs",
          "vdo",
          "xtremio-x1",
          "xtremio-x2",
          "vmax",
          "powermax",
          "vsan-osa",
          "vsan-esa",
          "ceph",
          "ontap");

  static @Nullable String builtInName(String typed) {
    return BUILT_IN.stream().filter(name -> Key.same(name, typed)).findAny().orElse(null);
  }

  static Definition builtIn(String name) {
    String file = name + ".toml";
    try (InputStream in = Definition.class.getResourceAsStream("/dev/dedupscan/targets/" + file)) {
      return of(new DefinitionFile(Objects.requireNonNull(in, file), file), file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Definition read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return of(new DefinitionFile(in, file.toString()), file.toString());
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read target " + file + ": " + Failures.reason(e) + ". Give a readable file.", e);
    }
  }

  private static Definition of(DefinitionFile file, String source) {
    Definition base = base(file);
    Setting summary = file.take("summary");
    Setting trust = file.take("trust");
    List<String> assumptions = new ArrayList<>(base.assumptions);
    file.takeList("assumptions").forEach(item -> assumptions.add(item.value()));
    List<List<Setting>> verified = new ArrayList<>(base.verified);
    for (Setting item : file.takeList("verified")) {
      verified.add(Setting.parseList(item.value(), item.place()));
    }
    List<List<Setting>> layers = base.with(file.rest()).layers;
    return new Definition(
        source,
        base.kind,
        summary == null ? base.summary : summary.value(),
        assumptions,
        layers,
        trust == null
            ? base.trust
            : constant(Trust.values(), trust, "write verified, from-source or approximate"),
        trust == null ? base.trustedLayers : layers.size(),
        verified);
  }

  /** What a file starts from: a built-in target, or a bare model. */
  private static Definition base(DefinitionFile file) {
    Setting like = file.take("like");
    Setting model = file.take("model");
    if (like == null) {
      ModelKind kind =
          model == null
              ? ModelKind.RULES
              : constant(ModelKind.values(), model, "write rules, zfs, btrfs or vdo");
      return new Definition("", kind, "", List.of(), List.of(), Trust.APPROXIMATE, 0, List.of());
    }
    if (model != null) {
      throw model.wrong("remove it, since 'like' chooses the model");
    }
    String name = builtInName(like.value());
    if (name == null) {
      throw like.wrong("choose from " + String.join(", ", BUILT_IN));
    }
    return builtIn(name);
  }

  private static <E extends Enum<E>> E constant(E[] constants, Setting setting, String remedy) {
    return Arrays.stream(constants)
        .filter(constant -> Key.same(constant.name(), setting.value()))
        .findAny()
        .orElseThrow(() -> setting.wrong(remedy));
  }

  Definition with(List<Setting> overrides) {
    List<List<Setting>> more = new ArrayList<>(layers);
    more.add(overrides);
    return new Definition(source, kind, summary, assumptions, more, trust, trustedLayers, verified);
  }

  Target target(String name) {
    Settings settings = new Settings(kind.keys(), layers, source);
    Model model = kind.build(settings);
    Map<String, String> parameters = settings.parameters();
    List<String> assumed = new ArrayList<>(assumptions);
    assumed.addAll(model.assumptions());
    return new DefinedTarget(name, parameters, trustIn(parameters), List.copyOf(assumed), model);
  }

  private Trust trustIn(Map<String, String> parameters) {
    for (List<Setting> compared : verified) {
      if (!compared.isEmpty()
          && compared.stream().allMatch(one -> one.value().equals(parameters.get(one.key())))) {
        return Trust.VERIFIED;
      }
    }
    if (trust == Trust.APPROXIMATE) {
      return trust;
    }
    Settings trusted = new Settings(kind.keys(), layers.subList(0, trustedLayers), source);
    kind.build(trusted);
    Map<String, String> stated = trusted.parameters();
    if (stated.equals(parameters)) {
      return trust;
    }
    // Switching a feature off leaves the system as it is. Any other change of rules makes a new
    // one.
    Map<String, String> switchedOff = new HashMap<>(stated);
    for (Key key : List.of(RuleModel.COMPRESSION, RuleModel.DEDUP)) {
      if ("off".equals(parameters.get(key.name()))) {
        switchedOff.put(key.name(), "off");
      }
    }
    boolean sameSystem = !kind.takesRules() || switchedOff.equals(parameters);
    return sameSystem && trust == Trust.FROM_SOURCE ? trust : Trust.APPROXIMATE;
  }

  Description describe(String name) {
    Target target = target(name);
    List<Description.Parameter> parameters = new ArrayList<>();
    for (Key key : kind.keys()) {
      String value = target.parameters().getOrDefault(key.name(), "");
      if (!value.isEmpty() || !kind.takesRules()) {
        parameters.add(new Description.Parameter(key.name(), value, key.allowed()));
      }
    }
    return new Description(name, summary, target.trust(), parameters);
  }
}
