#include "methods/methods.hpp"

#include "base/fail.hpp"

namespace vicinal {

const std::vector<Method>& all_methods() {
  static const std::vector<Method> list = [] {
    std::vector<Method> all;
    for (const std::vector<Method>& family : {{lclrd_method()},
                                              autoencoder_methods(),
                                              projection_methods(),
                                              embedding_methods(),
                                              {llc_method(), knn_method(), svm_method()},
                                              regression_methods(),
                                              dictionary_learners(),
                                              ksvd_methods()}) {
      all.insert(all.end(), family.begin(), family.end());
    }
    return all;
  }();
  return list;
}

const Method& find_method(const std::string& name) {
  const auto found =
      std::ranges::find(all_methods(), name, [](const Method& method) { return method.info.name; });
  if (found == all_methods().end()) {
    fail<OptionError>("there is no method '", name, "' that classifies");
  }
  return *found;
}

} // namespace vicinal
