// Precompiled for the tests.
#pragma once

#include <gmock/gmock.h>

#include "standard_headers.h"
