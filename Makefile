# A thin front to CMake, CTest and pip. Each target installs what it lacks, and says so first.
BUILD_PACKAGES = g++ cmake ninja-build pkg-config libeigen3-dev libopenblas-dev nlohmann-json3-dev \
	libcli11-dev libfmt-dev libmatio-dev libleptonica-dev zlib1g-dev libzip-dev libgtest-dev libgmock-dev
INSTALL = @scripts/install-packages
CPP_FILES = $(shell find include src cli tests examples -name '*.[ch]pp')

.PHONY: all configure demo test lint format

all: configure
	cmake --build build --target vicinal_command vicinal

configure:
	$(INSTALL) $(BUILD_PACKAGES)
	@test -f build/build.ninja || cmake --preset release

demo: all
	$(INSTALL) dataset-fashion-mnist
	@examples/demo.sh

test: configure
	cmake --build build
	ctest --test-dir build --output-on-failure

lint:
	$(INSTALL) clang-format
	@clang-format --dry-run --Werror $(CPP_FILES)

format:
	@clang-format -i $(CPP_FILES)
