#pragma once

namespace vicinal {

/// Turns off libvips's warnings, cache and threads for the whole process, so only a program's
/// `main` may call it.
void own_libvips();

} // namespace vicinal
