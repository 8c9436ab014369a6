#include "model/state.hpp"

#include "numeric/fail.hpp"

namespace vicinal {

void State::put(const std::string& name, Mat values) {
  arrays_[name] = std::make_shared<const Mat>(std::move(values));
}

void State::put(const std::string& name, const Classes& classes) {
  put(name,
      Mat(Eigen::RowVectorX<Index>::Map(classes.of.data(), std::ssize(classes.of)).cast<float>()));
}

void State::share(const State& other, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (other.has(name)) {
      arrays_[name] = other.arrays_.at(name);
    }
  }
}

const Mat& State::get(const std::string& name, Index rows, Index cols) const {
  if (!has(name)) {
    fail("the model lacks its array '", name, "'");
  }
  const Mat& values = *arrays_.at(name);
  if ((rows != any && values.rows() != rows) || (cols != any && values.cols() != cols)) {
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

} // namespace vicinal
