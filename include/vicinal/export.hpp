#pragma once

/// Marks what the shared library exports. All else in it is hidden.
#ifdef _WIN32 // there is only the C API
#define VICINAL_EXPORT
#else
#define VICINAL_EXPORT __attribute__((visibility("default")))
#endif
