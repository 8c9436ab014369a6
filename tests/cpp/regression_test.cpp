#include "fixtures.hpp"
#include "numeric/patterns.hpp"
#include "solvers/regression/kernel_ridge.hpp"

#include <Eigen/Dense>

namespace vicinal {
namespace {

/// A Gaussian process by the textbook, on a fitted model's scale and at its ridge.
struct TextbookProcess {
  const KernelRidge& model;

  [[nodiscard]] MatD kernel(const Mat& a, const Mat& b) const {
    const auto scaled = [&](const Row& row) -> RowD {
      return (row - model.means).cast<double>().cwiseQuotient(model.scales.cast<double>());
    };
    return MatD::NullaryExpr(a.rows(), b.rows(), [&](Index i, Index j) {
      const RowD x = scaled(a.row(i));
      const RowD y = scaled(b.row(j));
      return model.width == 0 ? x.dot(y) + 1
                              : std::exp(-model.width * (x - y).squaredNorm()) / model.width;
    });
  }

  /// How much each of the rows counts for each query.
  [[nodiscard]] MatD shares(const Mat& rows, const Mat& queries) const {
    const MatD ridged = kernel(rows, rows) + model.ridge * MatD::Identity(rows.rows(), rows.rows());
    return ridged.ldlt().solve(kernel(rows, queries)).transpose();
  }

  [[nodiscard]] Mat means(const Mat& rows, const Mat& targets, const Mat& queries) const {
    return shares(rows, queries).lazyProduct(targets.cast<double>()).cast<float>();
  }

  [[nodiscard]] RowD variances(const Mat& rows, const Mat& queries) const {
    const MatD explained = shares(rows, queries).lazyProduct(kernel(rows, queries));
    return (kernel(queries, queries) - explained).diagonal().array() + model.ridge;
  }
};

struct RidgeCase {
  Index features;
  float width;
  Index group_size;
};

class KernelRidges : public testing::TestWithParam<RidgeCase> {};

TEST_P(KernelRidges, LeaveOutExactlyAsRefitsWould) {
  const auto [features, width, group_size] = GetParam();
  const Planted data(8, 3, features);
  const Mat rows = data.samples + 0.3F * Random(5).matrix(24, features);
  const Mat targets = data.classes.indicator();
  const Indices all = all_indices(24);
  std::vector<Indices> groups(24 / group_size);
  for (const Index i : all) {
    groups[i / group_size].push_back(i);
  }
  const auto [model, left_out, left_out_strangeness] =
      fit_kernel_ridge(rows, {width}, {targets, groups, all, all});
  const TextbookProcess process{model};

  double usual_variance = 0;
  for (const Indices& group : groups) {
    Indices rest;
    std::ranges::set_difference(all, group, std::back_inserter(rest));
    const Mat others = take_rows(rows, rest);
    const Mat own = take_rows(rows, group);
    EXPECT_LT(gap(take_rows(left_out, group), process.means(others, take_rows(targets, rest), own)),
              1e-3);
    usual_variance += process.variances(others, own).sum() / 24;
  }
  const Mat queries = Planted(2, 3, features, 9).samples;
  const auto [values, strangeness] = model(queries);
  EXPECT_LT(gap(values, process.means(rows, targets, queries)), 1e-3);
  EXPECT_LT(gap(strangeness, (process.variances(rows, queries) / usual_variance).cast<float>()),
            1e-3);
}

TEST_P(KernelRidges, LearnEachTargetOnlyWhereItIsKnown) {
  const auto [features, width, group_size] = GetParam();
  const Mat rows = Planted(8, 3, features).samples + 0.3F * Random(5).matrix(24, features);
  Mat targets = Random(6).matrix(24, 3);
  targets(Indices{2, 7}, 1).setConstant(NAN);
  targets.col(2).tail(15).setConstant(NAN);
  std::vector<Indices> groups(24 / group_size);
  for (const Index i : all_indices(24)) {
    groups[i / group_size].push_back(i);
  }
  const RowD ridges{{0.3, 0.01, 0.1}};
  const KernelFit fit =
      KernelSpace(rows, {width}, all_indices(24)).fitted(targets.cast<double>(), ridges, groups);
  const Mat queries = Planted(2, 3, features, 9).samples;
  for (Index t = 0; t < 3; ++t) {
    KernelRidge own = fit.model;
    own.ridge = ridges[t];
    const auto refit = [&](const Indices& without, const Mat& asked) {
      Indices known = all_indices(24);
      std::erase_if(known, [&](Index i) {
        return std::isnan(targets(i, t)) || std::ranges::count(without, i) > 0;
      });
      return TextbookProcess{own}.means(take_rows(rows, known), targets(known, t), asked);
    };
    EXPECT_LT(gap(fit.model(queries).values.col(t), refit({}, queries)), 1e-3);
    for (const Indices& group : groups) {
      for (const Index i : group) { // a gap has the answer of the whole fit
        const Indices without = std::isnan(targets(i, t)) ? Indices() : group;
        EXPECT_NEAR(fit.left_out(i, t), refit(without, rows.row(i))(0, 0), 1e-3);
      }
    }
  }
}

// The dual and the primal form, a Gaussian kernel, and groups smaller and larger than the basis.
INSTANTIATE_TEST_SUITE_P(Forms, KernelRidges,
                         testing::Values(RidgeCase{40, 0, 1}, RidgeCase{40, 0, 2},
                                         RidgeCase{3, 0, 1}, RidgeCase{3, 0, 6},
                                         RidgeCase{5, 0.5F, 1}, RidgeCase{5, 0.5F, 4}));

TEST(KernelRidge, IsNearlyTheSameFromSomeCentres) {
  const Planted data(60, 3, 6);
  const Mat targets = data.classes.indicator();
  const Indices all = all_indices(180);
  std::vector<Indices> groups;
  for (const Index i : all) {
    groups.push_back({i});
  }
  const auto left_out = [&](const Indices& centres) {
    return fit_kernel_ridge(data.samples, {0.5F}, {targets, groups, all, centres}).left_out;
  };
  EXPECT_LT(gap(left_out(all), left_out(all_indices(60))), 0.03);
}

TEST(Patterns, AreTheSharesOfAConvolutionAboveItsLevels) {
  constexpr Index channels = 2;
  constexpr Index length = 50;
  Random random(3);
  const Patterns patterns = Patterns::learn(random.matrix(4, channels * length), channels, random);
  const Mat signal = random.matrix(1, channels * length);
  const Mat shares = patterns(signal, channels);

  std::array<float, 9> taps{2, 2, 2, -1, -1, -1, -1, -1, -1};
  for (Index row = 0; row < patterns.levels.rows(); ++row) {
    Row response = Row::Zero(length);
    for (const float channel : patterns.sources.row(row).tail(Patterns::most_mixed)) {
      for (Index j = 0; channel >= 0 && j < length; ++j) {
        for (Index tap = 0; tap < 9; ++tap) {
          const Index place = j + (tap - 4) * static_cast<Index>(patterns.sources(row, 0));
          if (place >= 0 && place < length) {
            response[j] += taps[tap] * signal(0, static_cast<Index>(channel) * length + place);
          }
        }
      }
    }
    for (Index k = 0; k < patterns.levels.cols(); ++k) {
      const float share = (response.array() > patterns.levels(row, k)).cast<float>().mean();
      ASSERT_NEAR(shares(0, row * patterns.levels.cols() + k), share, 1e-6) << row;
    }
    std::ranges::prev_permutation(taps);
  }
}

} // namespace
} // namespace vicinal
