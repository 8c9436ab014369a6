#pragma once

#include "numeric/blas.hpp"
#include "numeric/classes.hpp"
#include "numeric/random.hpp"
#include "vicinal/vicinal.hpp"

#include <gmock/gmock.h>

namespace vicinal {

/// Positive samples near a plane of their class's own, with the classes interleaved.
struct Planted {
  Mat samples;
  Labels labels;
  Classes classes;

  Planted(Index per_class, Index count, Index features, int seed = 1)
      : samples(per_class * count, features), classes{{}, count} {
    const Mat spans = Random(0).matrix(3 * count, features); // the same classes for every seed
    Random random(seed);
    for (Index i = 0; i < samples.rows(); ++i) {
      const Index c = i % count;
      const Mat offset = times(random.matrix(1, 2), spans.middleRows(3 * c + 1, 2));
      samples.row(i) =
          (spans.row(3 * c) + 0.3F * offset + 0.02F * random.matrix(1, features)).array() + 2;
      labels.push_back("class " + std::to_string(c));
      classes.of.push_back(c);
    }
  }

  operator TrainingSet() const { return {viewed(samples), labels}; }
};

inline double accuracy(const Model& model, const Planted& data) {
  const Labels predicted = model.predict(viewed(data.samples));
  double right = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    right += predicted[i] == data.labels[i] ? 1 : 0;
  }
  return right / static_cast<double>(predicted.size());
}

/// The mean score of the true classes, which shows a gain even where every label is right.
inline float true_score(const Model& model, const Planted& data) {
  const Matrix scores = model.scores(viewed(data.samples));
  float sum = 0;
  for (Index i = 0; i < scores.rows; ++i) {
    sum += scores(i, data.classes.of[i]);
  }
  return sum / static_cast<float>(scores.rows);
}

inline float gap(const Mat& a, const Mat& b) { return (a - b).cwiseAbs().maxCoeff(); }

/// The message of the `Error` that the call throws; empty if there is none.
inline std::string complaint(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

using testing::HasSubstr;

} // namespace vicinal
