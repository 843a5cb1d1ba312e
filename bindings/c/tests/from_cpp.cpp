// The header compiles as C++, and its functions link.
#include <memory>
#include <tautline.h>

int main() {
    std::unique_ptr<TlWorld, decltype(&tl_world_destroy)> world(tl_world_create(), tl_world_destroy);
    return tl_step(world.get()) != TL_STATUS_OK;
}
