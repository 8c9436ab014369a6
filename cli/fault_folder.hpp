#pragma once

#include "vicinal/model.hpp"

namespace vicinal::cli {

/// Where `predict --faults` puts a table of the faulty regions, and a mask for each faulty picture.
class FaultFolder {
public:
  /// Refuses a folder that is among the inputs. Unless it `adds` to what an earlier run left, it
  /// replaces that.
  FaultFolder(std::filesystem::path folder, const Model& model,
              const std::vector<std::string>& inputs, bool adds);

  /// For those rows of the batch, which are faulty. An earlier run stays until the first call.
  void add(const Dataset& batch, const std::vector<std::string>& names,
           const std::vector<Index>& rows, const Context& context);

private:
  [[nodiscard]] std::string write_mask(const std::string& name, const ImageShape& size,
                                       const std::vector<Fault>& faults);
  [[nodiscard]] std::string cells_of(const Fault& fault) const;
  void begin();

  std::filesystem::path folder_;
  Model model_;
  bool is_picture_;
  std::string header_;
  bool has_begun_ = false;
  bool adds_;
};

} // namespace vicinal::cli
