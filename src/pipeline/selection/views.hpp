#pragma once

#include "pipeline/pipeline.hpp"

namespace vicinal {

/// Training samples, with copies of some, as each of some views describes them.
class ViewedExamples {
public:
  /// All is borrowed.
  ViewedExamples(const FittedKind& kind, const std::vector<View>& views, const Examples& given,
                 const CommonOptions& options);

  [[nodiscard]] const Examples& of(const View& view) const { return examples_.at(view.name); }

  /// A variation of each sample, or no rows.
  [[nodiscard]] MatRef augmented(const View& view) const { return augmented_.at(view.name); }

  const Examples& given;

private:
  std::map<std::string, Mat> rows_;
  std::map<std::string, Mat> augmented_;
  std::map<std::string, Examples> examples_;
};

} // namespace vicinal
