// All that a kernel needs. Each op's generated header includes it.
//
// A kernel defines `Op::Load`, which checks the attributes, prepares what it can, and returns the
// function that runs the node. Many threads may be in that function at once. Types, ranks and the
// attribute values that the declaration restricts are checked before either is called.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/threads.h"
#include "runtime/node.h"
#include "runtime/tensor.h"
