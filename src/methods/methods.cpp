#include "methods/methods.hpp"

namespace vicinal {

const std::vector<Method>& all_methods() {
  static const std::vector<Method> list{lclrd_method()};
  return list;
}

} // namespace vicinal
