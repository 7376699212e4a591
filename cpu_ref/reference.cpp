#include "cpu_ref/reference.h"
