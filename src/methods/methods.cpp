#include "methods/methods.hpp"

namespace vicinal {

const std::vector<Method>& all_methods() {
  static const std::vector<Method> list = [] {
    std::vector<Method> all;
    for (const std::vector<Method>& family : {{lclrd_method()},
                                              autoencoder_methods(),
                                              projection_methods(),
                                              {llc_method(), knn_method()},
                                              regression_methods(),
                                              dictionary_learners()}) {
      all.insert(all.end(), family.begin(), family.end());
    }
    return all;
  }();
  return list;
}

} // namespace vicinal
