#pragma once

#include "guideway/agents.h"
#include "guideway/batch.h"
#include "guideway/cancellation.h"
#include "guideway/compiler.h"
#include "guideway/constraint.h"
#include "guideway/error.h"
#include "guideway/logits.h"
#include "guideway/matcher.h"
#include "guideway/vocabulary.h"
