/* What a model's rewards allow an episode to return, under any policy. */
#pragma once

#include "simulate/simulate.h"

Status simulation_limits(const Simulation *simulation, Limits *limits, Error *error);
