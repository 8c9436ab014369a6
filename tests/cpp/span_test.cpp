#include "fixtures.hpp"
#include "solvers/coding/span.hpp"

namespace vicinal {

TEST(Span, CodesAreThoseThatTheFeaturesGive) {
  Random random(1);
  const Mat atoms = random.matrix(50, 30);
  const Mat samples = random.matrix(21, 30);
  const Mat between = squared_distances_within(atoms);
  const Span span(atoms, between);
  const Comparison comparison = span.compare(samples);
  for (const Index count : {1, 7, 22, 50}) {
    Row residuals;
    const Codes codes = span.codes(comparison, comparison.squared_distances.cwiseSqrt(), count,
                                   {0.03F, 1}, residuals);
    const Codes expected =
        shortlist_codes(samples, atoms, NeighbourSearch(atoms).nearest(samples, count), {0.03F, 1});
    EXPECT_LT(gap(Mat(codes), Mat(expected)), 1e-3);
    EXPECT_LT(gap(residuals, (samples - decoded(codes, atoms)).rowwise().norm().transpose()), 1e-2);
  }
}

TEST(Span, AnAtomThatIsInfinitelyFarIsNotUsed) {
  const Mat atoms = Random(2).matrix(6, 10);
  const Mat between = squared_distances_within(atoms);
  const Span span(atoms, between);
  const Comparison own = span.compare_atoms();
  Mat far = own.squared_distances.cwiseSqrt();
  far.diagonal().setConstant(INFINITY);
  Row residuals;
  const Mat codes = span.codes(own, far, 6, {0.03F, 1}, residuals);
  const Neighbours others = NeighbourSearch(atoms).nearest(atoms, 5, std::not_equal_to());
  EXPECT_LT(gap(codes, Mat(shortlist_codes(atoms, atoms, others, {0.03F, 1}))), 1e-3);
}

TEST(Span, LeftOutScoresAreThoseOfARefitWithoutTheGroup) {
  const Mat rows = Random(3).matrix(12, 8);
  const Mat kernel = row_gram(rows).array() + 1;
  const Classes classes{
      {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2}, 3, {0, 1, 2, 0, 4, 5, 0, 7, 7, 9, 10, 11}};
  const ClassRidge ridge(kernel, classes, 0.5F);
  const Mat targets = Mat(classes.indicator()).array() - 1.0F / 3;
  for (const Indices& group : classes.group_members()) {
    Indices rest = all_indices(12);
    std::erase_if(rest, [&](Index i) { return std::ranges::count(group, i) > 0; });
    const Mat weights =
        Cholesky<float>(kernel(rest, rest), 0.5F).solve(take_rows(targets, rest).transpose());
    const Mat scores = times_t(Mat(kernel(group, rest)), weights).array() + 1.0F / 3;
    EXPECT_LT(gap(take_rows(ridge.left_out, group), scores), 1e-3);
  }
}

} // namespace vicinal
