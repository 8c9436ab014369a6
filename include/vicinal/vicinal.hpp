#pragma once

#include "vicinal/autoencoders.hpp"
#include "vicinal/baselines.hpp"
#include "vicinal/error.hpp"
#include "vicinal/inspect.hpp"
#include "vicinal/lclrd.hpp"
#include "vicinal/model.hpp"
#include "vicinal/projections.hpp"
#include "vicinal/read.hpp"
#include "vicinal/regress.hpp"
