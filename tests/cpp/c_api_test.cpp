#include "fixtures.hpp"
#include "vicinal/c_api.h"

#include <future>
#include <sstream>

namespace vicinal {
namespace {

using testing::HasSubstr;
using OwnedModel = std::unique_ptr<vicinal_model, decltype(&vicinal_free_model)>;
using OwnedAnswers = std::unique_ptr<vicinal_answers, decltype(&vicinal_free_answers)>;

vicinal_samples c_samples(const Mat& rows) {
  vicinal_samples samples{};
  samples.values = rows.data();
  samples.rows = rows.rows();
  samples.columns = rows.cols();
  return samples;
}

std::vector<const char*> c_labels(const Labels& labels) {
  std::vector<const char*> all;
  std::ranges::transform(labels, std::back_inserter(all), &std::string::c_str);
  return all;
}

OwnedModel c_fit(const vicinal_samples& samples, const char* method = nullptr,
                 const char* options = nullptr) {
  vicinal_model* model = nullptr;
  EXPECT_EQ(vicinal_fit(&samples, method, options, &model), VICINAL_OK) << vicinal_last_error();
  return {model, vicinal_free_model};
}

OwnedModel c_classifier(const Planted& data) {
  vicinal_samples samples = c_samples(data.samples);
  const auto labels = c_labels(data.labels);
  samples.labels = labels.data();
  return c_fit(samples);
}

OwnedAnswers c_answers(const OwnedModel& model, const Mat& rows, double reject = 0) {
  vicinal_answers* answers = nullptr;
  EXPECT_EQ(
      vicinal_answer_rows(model.get(), rows.data(), rows.rows(), rows.cols(), reject, &answers),
      VICINAL_OK)
      << vicinal_last_error();
  return {answers, vicinal_free_answers};
}

vicinal_answer c_answer(const OwnedAnswers& answers, Index row) {
  vicinal_answer answer{"", 0, 0, 0, 0};
  EXPECT_EQ(vicinal_get_answer(answers.get(), row, &answer), VICINAL_OK);
  return answer;
}

TEST(CApi, ManyThreadsGetTheAnswersOfTheLibrary) {
  const Planted data(8, 3, 20);
  const Mat queries = vstack(Planted(2, 3, 20, 2).samples, Random(5).matrix(1, 20));
  const std::vector<Answer> wanted = fit(data).model.answer(viewed(queries), 0.1);
  ASSERT_TRUE(wanted.back().unknown);
  const OwnedModel model = c_classifier(data);
  const auto compare = [&] {
    const OwnedAnswers answers = c_answers(model, queries, 0.1);
    for (Index i = 0; const auto& [label, confidence, unknown] : wanted) {
      const vicinal_answer answer = c_answer(answers, i++);
      EXPECT_EQ(answer.label, label);
      EXPECT_FLOAT_EQ(answer.confidence, confidence);
      EXPECT_EQ(answer.unknown != 0, unknown);
    }
  };
  std::array<std::future<void>, 4> threads;
  std::ranges::generate(threads, [&] { return std::async(std::launch::async, compare); });
}

TEST(CApi, AModelIsSavedUnderAnyNameAndGrows) {
  const Planted data(6, 3, 20);
  const std::string path = testing::TempDir() + "Prüfung-試験.vicinal";
  for (int time = 0; time < 2; ++time) {
    ASSERT_EQ(vicinal_save(c_classifier(Planted(6, 2, 20)).get(), path.c_str()), VICINAL_OK)
        << vicinal_last_error();
  }
  vicinal_model* made = nullptr;
  ASSERT_EQ(vicinal_load(path.c_str(), &made), VICINAL_OK);
  const OwnedModel loaded(made, vicinal_free_model);
  EXPECT_TRUE(std::filesystem::remove(std::u8string(path.begin(), path.end())));

  vicinal_samples samples = c_samples(data.samples);
  const auto labels = c_labels(data.labels);
  samples.labels = labels.data();
  ASSERT_EQ(vicinal_enroll(loaded.get(), &samples, &made), VICINAL_OK) << vicinal_last_error();
  OwnedModel grown(made, vicinal_free_model);
  const char* json = nullptr;
  ASSERT_EQ(vicinal_describe(grown.get(), &json), VICINAL_OK);
  EXPECT_THAT(json, HasSubstr(R"("classes":["class 0","class 1","class 2"])"));
  const OwnedAnswers answers = c_answers(grown, Planted(1, 3, 20, 2).samples);
  grown.reset();
  EXPECT_STREQ(c_answer(answers, 2).label, "class 2");
}

TEST(CApi, QuantitiesComeWithTheirIntervals) {
  const Mat rows = Random(1).matrix(40, 3);
  const Mat truth = hstack(Mat(2 * rows.col(0)), Mat(rows.col(1) - rows.col(2)));
  vicinal_samples samples = c_samples(rows);
  samples.quantities = truth.data();
  samples.targets = 2;
  const OwnedAnswers answers = c_answers(c_fit(samples), Mat{{0.5F, 0.3F, 0.6F}, {40, 0, 0}});
  vicinal_estimate estimate{};
  for (const auto& [target, value] : {std::pair(0, 1.0F), {1, -0.3F}}) {
    ASSERT_EQ(vicinal_get_estimate(answers.get(), 0, target, &estimate), VICINAL_OK);
    EXPECT_NEAR(estimate.value, value, 0.1);
    EXPECT_TRUE(estimate.low < estimate.value && estimate.value < estimate.high &&
                estimate.outside == 0);
  }
  ASSERT_EQ(vicinal_get_estimate(answers.get(), 1, 0, &estimate), VICINAL_OK);
  EXPECT_EQ(estimate.outside, 1);
  EXPECT_EQ(vicinal_get_estimate(answers.get(), 0, 2, &estimate), VICINAL_BAD_ARGUMENT);
}

TEST(CApi, AFaultIsItsColumn) {
  const Mat good = Random(1).matrix(40, 4);
  const OwnedAnswers answers =
      c_answers(c_fit(c_samples(good), "inspect", "false_alarms=0.1; seed=1"),
                Mat{{0, 0, 0, 0}, {0, 0, 30, 0}});
  for (const std::size_t row : {0, 1, 1}) {
    const vicinal_fault* faults = nullptr;
    std::size_t count = 9;
    ASSERT_EQ(vicinal_get_faults(answers.get(), row, &faults, &count), VICINAL_OK);
    ASSERT_EQ(count, row);
    EXPECT_EQ(c_answer(answers, static_cast<Index>(row)).faulty, static_cast<int>(row));
    EXPECT_TRUE(count == 0 || faults[0].left == 2);
  }
}

TEST(CApi, ACodeForAGapIsAGap) {
  Planted data(8, 3, 4);
  data.samples(0, 1) = NAN;
  TrainingSet table = data;
  table.schema.columns.resize(4);
  table.schema.columns[1].gap_code = -9999;
  std::ostringstream bytes;
  fit(table).model.save(bytes);
  vicinal_model* loaded = nullptr;
  ASSERT_EQ(vicinal_load_bytes(bytes.str().data(), bytes.str().size(), &loaded), VICINAL_OK);
  const OwnedModel model(loaded, vicinal_free_model);
  Mat rows = data.samples.topRows(1).replicate(2, 1);
  rows(1, 1) = -9999;
  const OwnedAnswers answers = c_answers(model, rows);
  EXPECT_NEAR(c_answer(answers, 0).familiarity, c_answer(answers, 1).familiarity, 1e-5);
}

TEST(CApi, PaddedRecordingsKeepTheirLengthAndRate) {
  Mat rows = Random(0).matrix(12, 2000);
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i).tail(50 * i).setConstant(NAN);
  }
  const OwnedModel model = c_fit(c_samples(rows), "inspect", "rate=8000");
  const char* json = nullptr;
  ASSERT_EQ(vicinal_describe(model.get(), &json), VICINAL_OK);
  EXPECT_THAT(json, testing::AllOf(HasSubstr(R"("rate":8000)"), HasSubstr(R"("shortest":1450)")));
  EXPECT_NEAR(c_answer(c_answers(model, rows), 11).familiarity,
              c_answer(c_answers(model, rows.bottomLeftCorner(1, 1450)), 0).familiarity, 1e-4);
  const vicinal_samples samples = c_samples(rows);
  vicinal_model* uneven = nullptr;
  EXPECT_EQ(vicinal_fit(&samples, "inspect", "channels=2", &uneven), VICINAL_BAD_DATA);
  EXPECT_THAT(vicinal_last_error(), HasSubstr("pad each channel"));
}

TEST(CApi, AFrameBecomesARowOnTheModelsScaleWhateverItsFourthByte) {
  const Mat rows = 2000 + 500 * Random(0).matrix(12, Index{8} * 8 * 3).array().tanh();
  const OwnedModel model = c_fit(c_samples(rows), "inspect", "shape=8x8x3");
  Mask pixels = Mask::Constant(Index{16} * 16, 4, 51);
  pixels.col(3).setZero();
  const vicinal_frame frame{
      pixels.data(), static_cast<std::size_t>(pixels.size()), 16, 16, 4, 0, 1};
  Row row(rows.cols());
  ASSERT_EQ(vicinal_row_of_frame(model.get(), &frame, row.data(), row.size()), VICINAL_OK);
  EXPECT_NEAR((row.array() - 4095.0F / 5).abs().maxCoeff(), 0, 0.1);
  EXPECT_EQ(vicinal_row_of_frame(model.get(), &frame, row.data(), 3), VICINAL_BAD_ARGUMENT);
}

TEST(CApi, BadCallsGiveAStatusAndAMessage) {
  const Planted data(4, 2, 16);
  const OwnedModel owned = c_classifier(data);
  const OwnedAnswers known = c_answers(owned, data.samples);
  const vicinal_model* model = owned.get();
  const float* values = data.samples.data();
  vicinal_samples samples = c_samples(data.samples);
  vicinal_model* made = nullptr;
  vicinal_answers* answers = nullptr;
  vicinal_answer answer{};
  vicinal_estimate estimate{};
  const auto expect = [&](vicinal_status status, vicinal_status wanted, const char* words) {
    EXPECT_EQ(status, wanted) << words;
    EXPECT_THAT(vicinal_last_error(), HasSubstr(words));
    EXPECT_TRUE(made == nullptr && answers == nullptr);
  };
  const auto null = [&](vicinal_status status) {
    expect(status, VICINAL_BAD_ARGUMENT, "null pointer");
  };
  null(vicinal_load(nullptr, &made));
  null(vicinal_load("a", nullptr));
  null(vicinal_load_bytes(nullptr, 5, &made));
  null(vicinal_save(nullptr, "a"));
  null(vicinal_save(model, nullptr));
  null(vicinal_describe(model, nullptr));
  null(vicinal_fit(nullptr, nullptr, nullptr, &made));
  null(vicinal_enroll(nullptr, &samples, &made));
  null(vicinal_answer_rows(nullptr, values, 1, 16, 0, &answers));
  null(vicinal_answer_rows(model, nullptr, 1, 16, 0, &answers));
  null(vicinal_answer_frame(model, nullptr, 0, &answers));
  null(vicinal_get_answer(nullptr, 0, &answer));
  null(vicinal_get_answer(known.get(), 0, nullptr));
  null(vicinal_get_faults(nullptr, 0, nullptr, nullptr));
  expect(vicinal_load("no such.vicinal", &made), VICINAL_FILE_ERROR, "no such.vicinal");
  expect(vicinal_fit(&samples, "magic", nullptr, &made), VICINAL_BAD_ARGUMENT, "magic");
  expect(vicinal_fit(&samples, "inspect", "seed", &made), VICINAL_BAD_ARGUMENT, "KEY=VALUE");
  expect(vicinal_answer_rows(model, values, 1, 15, 0, &answers), VICINAL_BAD_DATA, "15 features");
  expect(vicinal_answer_rows(model, values, SIZE_MAX, 16, 0, &answers), VICINAL_BAD_DATA, "limits");
  expect(vicinal_answer_rows(model, values, 1, 16, 7, &answers), VICINAL_BAD_ARGUMENT, "rate");
  expect(vicinal_get_answer(known.get(), 8, &answer), VICINAL_BAD_ARGUMENT, "no row 8");
  expect(vicinal_get_estimate(known.get(), 0, 0, &estimate), VICINAL_BAD_ARGUMENT, "no target 0");
  const std::array<unsigned char, 16> pixels{};
  for (const auto& [width, stride] :
       {std::pair<std::size_t, std::size_t>(5, 0), {4, 5}, {SIZE_MAX, 0}, {0, 0}}) {
    const vicinal_frame frame{pixels.data(), pixels.size(), width, 4, 1, stride, 0};
    expect(vicinal_answer_frame(model, &frame, 0, &answers), VICINAL_BAD_DATA, "do not hold");
  }
  const std::array<const char*, 8> labels{"a", "b"};
  samples.labels = labels.data();
  null(vicinal_fit(&samples, nullptr, nullptr, &made));

  std::ostringstream stream;
  fit(data).model.save(stream);
  const std::string bytes = stream.str();
  for (std::size_t size = 0; size < bytes.size(); size += bytes.size() / 20) {
    EXPECT_EQ(vicinal_load_bytes(bytes.data(), size, &made), VICINAL_BAD_DATA);
  }
  ASSERT_EQ(vicinal_load_bytes(bytes.data(), bytes.size(), &made), VICINAL_OK);
  EXPECT_STREQ(vicinal_last_error(), "");
  vicinal_free_model(made);
}

} // namespace
} // namespace vicinal
