#pragma once

#include "io/plan/planner.hpp"

// Tells a folder's samples from its other files.
namespace vicinal {

/// The samples in a folder and below it. Its other files, and any `sheet` of labels among them, are
/// entered in the plan.
SampleFiles samples_in(Planner& planner, const fs::path& folder, const fs::path& sheet);
void skip_file(Planner& planner, const fs::path& name, const std::string& reason);
/// Whether the file has a name such as metadata.csv.
bool is_usual_sheet(const fs::path& path);

} // namespace vicinal
