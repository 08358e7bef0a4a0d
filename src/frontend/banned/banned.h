#pragma once

#include <span>
#include <string>

#include "grammar/workspace.h"
#include "guideway/ban_options.h"

namespace guideway::banned {

// Sets the workspace's ban.
void install(std::span<const std::string> words, const BanOptions& options,
             grammar::Workspace& workspace);

}  // namespace guideway::banned
