#pragma once

#include "solvers/projection/eigenproblem.hpp"
#include "vicinal/projections.hpp"

// Each projection's two matrices. docs/methods.md gives the formulas.
namespace vicinal {

Pencil pencil(const PcaOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const LdaOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const FisherfacesOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const LppOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const NpeOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const IsopOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const MfaOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const LdeOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const LfdaOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const DlaOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const LsdaOptions& options, const Reduced& data, const Classes& classes);
Pencil pencil(const SlsdaOptions& options, const Reduced& data, const Classes& classes);

} // namespace vicinal
