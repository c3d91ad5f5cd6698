package dev.dedupscan.internal.targets;

import java.util.List;

/** The models that a definition can name. */
enum ModelKind {
  RULES,
  VDO,
  ZFS,
  BTRFS;

  List<ParameterKey> keys() {
    return switch (this) {
      case RULES, VDO -> RuleModel.KEYS;
      case ZFS -> ZfsModel.KEYS;
      case BTRFS -> BtrfsModel.KEYS;
    };
  }

  StorageModel build(ParameterValues settings) {
    return switch (this) {
      case RULES -> new RuleModel(settings);
      case VDO -> new VdoModel(settings);
      case ZFS -> new ZfsModel(settings);
      case BTRFS -> new BtrfsModel(settings);
    };
  }

  /** Whether the keys describe the system itself, rather than options that it offers. */
  boolean takesRules() {
    return this == RULES || this == VDO;
  }
}
