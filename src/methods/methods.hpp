#pragma once

#include "model/method.hpp"

namespace vicinal {

Method lclrd_method();

} // namespace vicinal
