#include "base/atomic_write.hpp"
#include "fixtures.hpp"
#include "model/tensor_file.hpp"
#include "model/upgrade.hpp"

#include <fstream>

namespace vicinal {
namespace {

std::string small_model_bytes() {
  std::ostringstream stream;
  fit(Planted(2, 2, 4)).model.save(stream);
  return stream.str();
}

std::string load_complaint(const std::string& bytes) {
  std::istringstream stream(bytes);
  return complaint([&] { Model::load(stream); });
}

} // namespace

TEST(ModelFile, RefusesEveryTruncationAndFlippedBit) {
  const std::string bytes = small_model_bytes();
  ASSERT_EQ(load_complaint(bytes), "");
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] = static_cast<char>(flipped[i] ^ (1 << (i % 8)));
    EXPECT_THAT(load_complaint(flipped), HasSubstr("damaged")) << i;
    EXPECT_THAT(load_complaint(bytes.substr(0, i)), HasSubstr("damaged")) << i;
  }
}

TEST(ModelFile, AsksForAnUpgradeForANewerFormat) {
  std::istringstream original(small_model_bytes());
  TensorFile file = read_tensor_file(original);
  file.metadata["vicinal_format"] = std::to_string(current_format + 1);
  std::ostringstream newer;
  write_tensor_file(newer, file);
  EXPECT_THAT(load_complaint(newer.str()), HasSubstr("upgrade"));
}

TEST(ModelFile, AnAbsentOptionTakesItsDefault) {
  std::istringstream original(small_model_bytes());
  TensorFile file = read_tensor_file(original);
  Json description = Json::parse(file.metadata["model"]);
  ASSERT_EQ(description["options"].erase("beta"), 1);
  file.metadata["model"] = description.dump();
  std::stringstream older;
  write_tensor_file(older, file);
  EXPECT_EQ(Model::load(older).settings(), fit(Planted(2, 2, 4)).model.settings());
}

TEST(ModelFile, EveryArrayLivesAsLongAsTheModel) {
  const Model model = fit(Planted(2, 2, 4)).model;
  const auto arrays = model.arrays();
  EXPECT_EQ(mapped(arrays.at("ledger")).col(2), Eigen::Vector4f(0, 1, 0, 1));
  for (const auto& [name, values] : model.arrays()) {
    EXPECT_EQ(values.data, arrays.at(name).data) << name;
  }
}

TEST(ModelFile, AFailedSaveLeavesTheOldFile) {
  const std::filesystem::path path = testing::TempDir() + "vicinal-atomic-test";
  write_atomically(path, [](std::ostream& out) { out << "old"; });
  const auto fail_midway = [](std::ostream& out) {
    out << "new" << std::flush;
    out.setstate(std::ios::badbit);
  };
  EXPECT_THAT(complaint([&] { write_atomically(path, fail_midway); }), HasSubstr("cannot write"));
  std::string content;
  std::ifstream(path) >> content;
  EXPECT_EQ(content, "old");
  remove(path);
}

} // namespace vicinal
