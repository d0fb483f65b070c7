// Small files of each asset type that MuJoCo reads. A different `variant`, from 1 on, gives a different asset.
#pragma once

#include <string>

namespace okra {

// A tetrahedron whose volume is `variant` / 6.
std::string MakeObj(int variant);
std::string MakeStl(int variant);
std::string MakeMsh(int variant);
// A grey image of 2 by 2 pixels, whose header declares `declared_size` squared.
std::string MakePng(int variant, int declared_size = 2);
std::string MakeHeightField(int variant);
// A triangle that is bound to the body "base".
std::string MakeSkin(int variant);

}  // namespace okra
