package dev.dedupscan.internal.estimate;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** All the samples of one section, so that they are settled and merged together. */
public final class Samples implements Serializable {
  private final List<MomentsAccumulator> all = new ArrayList<>();

  MomentsAccumulator newSample() {
    MomentsAccumulator sample = new MomentsAccumulator();
    all.add(sample);
    return sample;
  }

  MomentsAccumulator[] newSamples(int count) {
    MomentsAccumulator[] samples = new MomentsAccumulator[count];
    for (int i = 0; i < count; i++) {
      samples[i] = newSample();
    }
    return samples;
  }

  public void endShard() {
    for (MomentsAccumulator sample : all) {
      sample.endShard();
    }
  }

  void merge(Samples other) {
    for (int i = 0; i < all.size(); i++) {
      all.get(i).merge(other.all.get(i));
    }
  }
}
