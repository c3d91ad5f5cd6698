package dev.dedupscan.internal.analysis;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** All the samples of one section, so that they are settled and merged together. */
final class Samples implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<Sample> all = new ArrayList<>();

  Sample newSample() {
    Sample sample = new Sample();
    all.add(sample);
    return sample;
  }

  Sample[] newSamples(int count) {
    Sample[] samples = new Sample[count];
    for (int i = 0; i < count; i++) {
      samples[i] = newSample();
    }
    return samples;
  }

  void endShard() {
    for (Sample sample : all) {
      sample.endShard();
    }
  }

  void merge(Samples other) {
    for (int i = 0; i < all.size(); i++) {
      all.get(i).merge(other.all.get(i));
    }
  }
}
