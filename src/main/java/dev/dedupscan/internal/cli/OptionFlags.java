package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.core.settings.ScanOption;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.settings.Values;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The flags of some {@link Options}, for a command to mix in. */
public final class OptionFlags {
  @Mixin final CommandSpec spec = CommandSpec.create();

  private final List<ScanOption<?>> options;

  public OptionFlags(List<ScanOption<?>> options) {
    this(options, Map.of());
  }

  /** {@code ownHelp} is for the options that have another default in this command. */
  public OptionFlags(List<ScanOption<?>> options, Map<ScanOption<?>, String> ownHelp) {
    this.options = options;
    for (ScanOption<?> option : options) {
      Class<?> type = option.argument == ScanOption.Argument.PATH ? Path.class : String.class;
      OptionSpec.Builder flag =
          OptionSpec.builder(option.names())
              .description(ownHelp.getOrDefault(option, option.help()).replace("%", "%%"));
      if (option.argument == ScanOption.Argument.NONE) {
        flag.type(Boolean.class);
      } else if (option.isRepeatable()) {
        flag.paramLabel(option.label).type(List.class).auxiliaryTypes(type);
      } else {
        flag.paramLabel(option.label).type(type);
      }
      if (option.argument == ScanOption.Argument.LIST) {
        flag.splitRegex(Values.LIST).splitRegexSynopsisLabel(",");
      }
      spec.addOption(flag.build());
    }
  }

  /** The values that were given. */
  public ScanOptions read() {
    return addTo(new ScanOptions());
  }

  ScanOptions addTo(ScanOptions values) {
    for (ScanOption<?> option : options) {
      Object given = spec.findOption(option.name).getValue();
      if (given != null) {
        (given instanceof List<?> each ? each : List.of(given))
            .forEach(typed -> values.setTyped(option, typed));
      }
    }
    return values;
  }
}
