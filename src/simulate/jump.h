/* Episodes in continuous time. They go from jump to jump, so a fast state costs no more than a slow
 * one. A simulation of this kind has one model and one policy. */
#pragma once

#include "simulate/episode.h"

/* As episode_advance. */
Progress episode_jump(const Sampler *sampler, Episode *episode, int64_t *budget);

/* They are infinite where lump sums are sampled, since any number of those may come. */
Limits jump_limits(const Simulation *simulation);
