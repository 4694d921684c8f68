/* Maps of SSIM and of MS-SSIM. Each has the functions of a map in maps.h. */
#pragma once

#include "cpu/maps.h"

MapScratchBytes nppstats_ssim_scratch_bytes, nppstats_scales_scratch_bytes;
MapBegin nppstats_ssim_begin, nppstats_scales_begin;
MapRunStrip nppstats_ssim_run_strip, nppstats_scales_run_strip;
MapTakeOver nppstats_ssim_take_over;
MapPool nppstats_ssim_pool;
