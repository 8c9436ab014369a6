#include "pipeline/state.hpp"

#include "base/fail.hpp"
#include "numeric/neighbours.hpp"

#include <mutex>

namespace vicinal {

struct State::Array {
  explicit Array(Mat values) : values(std::move(values)) {}

  Mat values;
  std::mutex mutex;
  Mat row_distances;
};

void State::insert(const std::string& name, std::shared_ptr<Array> array) {
  if (!arrays_.emplace(name, std::move(array)).second) {
    fail("the model has two arrays called '", name, "'");
  }
}

void State::put(const std::string& name, Mat values) {
  insert(name, std::make_shared<Array>(std::move(values)));
}

void State::put(const std::string& name, const Classes& classes) {
  put(name,
      Mat(Eigen::RowVectorX<Index>::Map(classes.of.data(), std::ssize(classes.of)).cast<float>()));
}

void State::add(const State& other, const std::string& prefix) {
  for (const auto& [name, values] : other.arrays_) {
    insert(prefix + name, values);
  }
}

State State::below(const std::string& prefix) const {
  State part;
  for (const auto& [name, values] : arrays_) {
    if (name.starts_with(prefix)) {
      part.insert(name.substr(prefix.size()), values);
    }
  }
  return part;
}

State State::within(const std::string& prefix) const {
  State part = below(prefix);
  std::erase_if(part.arrays_,
                [](const auto& entry) { return entry.first.find('/') != std::string::npos; });
  return part;
}

State State::without(std::initializer_list<const char*> names) const {
  State rest = *this;
  for (const char* name : names) {
    rest.arrays_.erase(name);
  }
  return rest;
}

const Mat& State::get(const std::string& name, Index rows, Index cols) const {
  if (!has(name)) {
    fail("the model lacks its array '", name, "'");
  }
  const Mat& values = arrays_.at(name)->values;
  const auto fits = [](Index size, Index wanted) {
    return wanted == any || (wanted == some ? size > 0 : size == wanted);
  };
  if (!fits(values.rows(), rows) || !fits(values.cols(), cols)) {
    fail("the model's array '", name, "' has the wrong shape");
  }
  return values;
}

Classes State::classes(const std::string& name, Index size, Index count) const {
  Classes classes{{}, count};
  for (const float value : get(name, 1, size).row(0)) {
    if (!(value >= 0 && value < static_cast<float>(count))) {
      fail("the model's array '", name, "' names a class that does not exist");
    }
    classes.of.push_back(static_cast<Index>(value));
  }
  return classes;
}

std::map<std::string, const Mat*> State::arrays() const {
  std::map<std::string, const Mat*> all;
  for (const auto& [name, array] : arrays_) {
    all[name] = &array->values;
  }
  return all;
}

const Mat& State::row_distances(const std::string& name) const {
  Array& array = *arrays_.at(name);
  const std::scoped_lock lock(array.mutex);
  if (array.row_distances.size() == 0) {
    array.row_distances = squared_distances_within(array.values);
  }
  return array.row_distances;
}

Mat without_nan(const Mat& values) {
  return values.array().isNaN().select(std::numeric_limits<float>::max(), values);
}

Mat with_nan(const Mat& stored) {
  return (stored.array() == std::numeric_limits<float>::max()).select(NAN, stored);
}

} // namespace vicinal
