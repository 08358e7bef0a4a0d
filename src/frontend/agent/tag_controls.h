#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/compose/markers.h"

namespace guideway::agent {

// The control tokens that the free text and free tokens of a structural tag may hold, if the tag
// asks for them: all but the stop tokens and any that it leaves out.
//
// None may hide a marker, whether the output's reader spells control tokens or drops them. So none
// holds a marker, none follows the start of one, and one that starts a marker is followed at once
// by what shows that this is no marker.
class TagControls {
 public:
  TagControls(const composition::Markers& markers, const std::vector<TokenId>& left_out);

  // How free text that has these markers reads a control token, and starts anew.
  composition::FreeText::Exit exit(const std::vector<std::string>& markers);

  // Any one of them but the excluded.
  composition::Part other_than(std::vector<TokenId> excluded) const;

 private:
  composition::Part among(const std::vector<std::string>& markers) const;

  std::map<TokenId, std::string> names_;
  std::map<std::vector<std::string>, composition::Part> known_;
};

}  // namespace guideway::agent
