# CMake reads this where llama.cpp's own project begins. llama-cpp-python forces the `common` library
# on in the cache, so no -D option turns it off, but a plain variable hides the cached one. That library
# takes half of the compile time, and the Python package does not load it.
set(LLAMA_BUILD_COMMON OFF)
