# Each target installs what it lacks into .tools, through scripts/install.

export PATH := $(CURDIR)/.tools/bin:$(PATH)
# A page refuses a worker that was built from other sources.
export KYMOTRACT_BUILD := $(shell find Cargo.lock src -type f | LC_ALL=C sort | xargs cat | cksum | cut -d' ' -f1)

PORT ?= 8080
WEB := --target wasm32-unknown-unknown --no-default-features --features app,worker
# Old versions of make look for a simple command on the PATH that they started with.
TRUNK := env NO_COLOR=true trunk
PYTHON := .tools/python/bin/python
SCORE := $(PYTHON) ../shared/folds/score.py target/release/kymotract

.PHONY: run site cli test lint test-native test-browser bench accuracy web-tools test-tools

run: web-tools
	$(TRUNK) serve --port $(PORT) --dist target/served

site: web-tools
	$(TRUNK) build

cli:
	cargo build --release --locked

test: lint test-native test-browser

lint: web-tools test-tools
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --all-targets $(WEB) -- -D warnings
	npx eslint --max-warnings 0
	npx tsc -p www
	npx tsc -p benches

test-native: test-tools
	cargo test --locked

test-browser: test-tools site cli
	node --test --test-concurrency=1 tests/browser/*.test.js

bench: test-tools site cli
	scripts/install baseline
	node benches/run.js

accuracy: export NUMBA_CACHE_DIR := $(CURDIR)/.tools/numba
accuracy: export PYTHONDONTWRITEBYTECODE := 1
accuracy: cli
	scripts/install baseline
	$(SCORE)
	$(SCORE) --images
	$(SCORE) -- --method paper
	$(SCORE) --images -- --method paper
	$(PYTHON) benches/accuracy.py target/release/kymotract

web-tools:
	scripts/install web

test-tools:
	scripts/install test
