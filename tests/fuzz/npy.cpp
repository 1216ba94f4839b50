#include "tools/npy.hpp"

#include "fuzzer.hpp"

void cw::fuzz(ByteView input) {
  const tools::Array array = tools::decodeNpy(input);
  require(array.elements.size() == array.type.bytes(), "the elements do not fill the shape");
  const tools::Array again = tools::decodeNpy(tools::encodeNpy(array.type, array.elements));
  require(again.type.text() == array.type.text() && again.elements == array.elements,
          "an array changes when it is saved");
}
