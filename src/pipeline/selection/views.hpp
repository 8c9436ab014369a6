#pragma once

#include "pipeline/estimator.hpp"
#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// Training samples, with copies of some, as each of some views describes them.
class ViewedExamples {
public:
  /// All is borrowed. The closed form needs copies of only some samples.
  ViewedExamples(const FittedKind& kind, const std::vector<View>& views, const Examples& given,
                 const CommonOptions& options, bool in_closed_form = false);

  [[nodiscard]] const Examples& of(const View& view) const { return examples_.at(view.name); }

  const Examples& given;

private:
  std::map<std::string, Mat> rows_;
  std::map<std::string, Examples> examples_;
};

} // namespace vicinal
