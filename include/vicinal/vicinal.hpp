#pragma once

#include "vicinal/error.hpp"
#include "vicinal/lclrd.hpp"
#include "vicinal/model.hpp"
#include "vicinal/read.hpp"
