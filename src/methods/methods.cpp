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
                                              ksvd_methods(),
                                              {inspect_method()}}) {
      all.insert(all.end(), family.begin(), family.end());
    }
    return all;
  }();
  return list;
}

const Method& find_method(const std::string& name) {
  std::vector<std::string> names;
  for (const Method& method : all_methods()) {
    if (method.info.name == name) {
      return method;
    }
    names.push_back(method.info.name);
  }
  fail<OptionError>("there is no method '", name, "'; choose from ", listed(names));
}

std::vector<MethodInfo> methods() {
  std::vector<MethodInfo> infos;
  for (const Method& method : all_methods()) {
    infos.push_back(method.info);
  }
  return infos;
}

} // namespace vicinal
