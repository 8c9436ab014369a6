# A thin front to CMake, CTest and pip. Each target installs what it lacks, and says so first.
INSTALL = @scripts/install-packages
BUILD_PACKAGES = g++ cmake ninja-build pkg-config python3-venv libeigen3-dev libopenblas-dev nlohmann-json3-dev \
	libcli11-dev libcpp-httplib-dev libfmt-dev libmatio-dev libsndfile1-dev libvips-dev zlib1g-dev libzip-dev libexpat1-dev \
	libutf8proc-dev libssl-dev libcurl4-openssl-dev libgtest-dev libgmock-dev
CPP_FILES = $(shell find include src cli python tests examples benchmarks -name '*.[ch]pp' -o -name '*.[ch]')
WHEEL_SOURCES = pyproject.toml CMakeLists.txt $(shell find cmake include src cli python -type f -not -name '*.py[ci]')
BIN = .venv/bin

.PHONY: all configure demo python tools test test-install test-asan test-tsan test-readers test-arm test-clang test-windows test-serve fuzz lint format reference bench package wheel

all: configure
	cmake --build build --target vicinal_command libvicinal.so vicinal_runtime

configure:
	$(INSTALL) $(BUILD_PACKAGES)
	@scripts/install-onnx-runtime
	@test -f build/build.ninja || cmake --preset release

demo: all
	$(INSTALL) dataset-fashion-mnist
	@examples/demo.sh

python: .venv/installed

# The wheel links the command's own core, which is then built only once.
.venv/installed: $(WHEEL_SOURCES) | all
	$(INSTALL) python3-dev python3-venv
	@echo "Building the wheel, and installing it in .venv with the test dependencies"
	python3 -m venv .venv
	rm -f build/wheel/*.whl
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir build/wheel \
		--config-settings cmake.define.VICINAL_CORE=$(CURDIR)/build/libvicinal_core.a .
	$(BIN)/pip install --quiet --force-reinstall --no-deps build/wheel/*.whl
	$(BIN)/pip install --quiet 'vicinal[test]'
	@touch $@

test: configure python
	$(INSTALL) dataset-fashion-mnist
	@command -v chromium >/dev/null || scripts/install-packages chromium || $(BIN)/playwright install --with-deps chromium
	cmake --build build
	ctest --test-dir build --output-on-failure
	$(BIN)/pytest --quiet --numprocesses auto

test-install: all python
	$(INSTALL) dpkg-dev file
	scripts/test-install

test-asan test-tsan: test-%: configure
	cmake --preset $*
	cmake --build build/$* --target vicinal_tests
	$(if $(filter tsan,$*),GTEST_FILTER='*Thread*:*Stops*') ctest --test-dir build/$* --output-on-failure

# The tests of every reader, on a command that is built with the sanitizers.
test-readers: configure python
	cmake --preset asan
	cmake --build build/asan --target vicinal_command
	VICINAL_COMMAND=$(CURDIR)/build/asan/vicinal VICINAL_DATA=none ASAN_OPTIONS=exitcode=99:detect_leaks=0 UBSAN_OPTIONS=exitcode=99 \
		$(BIN)/pytest --quiet --numprocesses auto -m readers

test-arm test-clang test-windows: test-%: configure
	scripts/test-port $*

test-serve: python
	$(BIN)/pip install --quiet 'vicinal[serve]'
	$(BIN)/pytest --quiet tests/serve

FUZZ_SECONDS = 120
fuzz: configure python
	$(INSTALL) clang-19 libclang-rt-19-dev
	cmake --preset fuzz
	cmake --build build/fuzz --target vicinal_fuzz
	$(BIN)/python tests/fuzz/seeds.py build/fuzz/corpus
	scripts/fuzz $(FUZZ_SECONDS)

tools: python
	$(BIN)/pip install --quiet 'vicinal[lint]'

lint: configure tools
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/python -m nanobind.stubgen --quiet --module vicinal._core --output-file python/vicinal/_core.pyi
	$(BIN)/mypy
	scripts/check-layers
	scripts/check-includes
	scripts/check-onnx-slots
	scripts/tidy

format: tools
	@$(BIN)/clang-format -i $(CPP_FILES)
	$(BIN)/ruff format

reference: python
	$(BIN)/python scripts/reference.py docs/reference

bench: all python
	$(BIN)/pip install --quiet 'vicinal[bench]'
	cmake --build build --target vicinal_kernels vicinal_runtime_bench vicinal_watch
	$(BIN)/python benchmarks/targets.py
	build/vicinal_kernels
	build/vicinal_runtime_bench
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/tuning.py
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/latency.py
	$(BIN)/python benchmarks/quantities.py
	$(BIN)/python benchmarks/reading.py

package: all
	$(INSTALL) dpkg-dev file
	cpack --config build/CPackConfig.cmake -B dist

wheel:
	$(INSTALL) python3-dev python3-venv libcli11-dev
	scripts/build-wheel
