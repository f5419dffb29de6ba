PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# A second environment, with torch, torchvision and a compiled mmcv, which only conda-forge has for a CPU.
TORCH := .peers/operators
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: help demo test test-torch vectors acceptance fuzz lint generate bench bench-transport bench-operators bench-pytorch bench-pool tools constraints

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-16s %s\n", $$1, $$2}' Makefile

demo: $(READY) ## Run NMS and RoiAlign through both Python APIs
	@$(BIN)/mlupool demo

# A test can outlive its timeout in a clean-up. Then its worker shows each thread's stack, and ends.
PYTEST := pytest -o faulthandler_timeout=240 -o faulthandler_exit_on_timeout=true
NO_TORCH := --ignore tests/client/torch

# Tests that measure time run alone. Status 5 means that ARGS chose no test of that kind.
test: $(READY) ## Run the tests
	$(BIN)/$(PYTEST) $(NO_TORCH) -m 'not acceptance and not wall_clock' -n 2 --dist loadfile $(ARGS) || [ $$? = 5 -a -n '$(ARGS)' ]
	$(BIN)/$(PYTEST) $(NO_TORCH) -m 'not acceptance and wall_clock' $(ARGS) || [ $$? = 5 -a -n '$(ARGS)' ]
	@if [ -n '$(ARGS)' ]; then :; elif [ -n "$$CI" ] || command -v micromamba >/dev/null; then \
		$(MAKE) --no-print-directory test-torch; else echo 'skipped test-torch, which needs micromamba'; fi

# Its servers run in .venv, whose kernels the other tests have compiled.
test-torch: $(READY) $(TORCH)/.ready ## Run the tests of mlupool.torch alone; needs micromamba
	SERVER_PYTHON=$(CURDIR)/$(BIN)/python OMP_NUM_THREADS=1 \
		$(TORCH)/bin/$(PYTEST) -o testpaths=tests/client/torch -n 2 --dist loadfile $(ARGS)

vectors: $(READY) ## Run the recorded calls alone, from MLUPOOL_VECTORS if it is set
	$(BIN)/pytest tests/vectors $(ARGS)

acceptance: $(READY) .peers/deploy/.ready ## Run the slow tests of packaging, deployment and scale
	PATH="$(CURDIR)/.peers/deploy/bin:$$PATH:/usr/sbin" $(BIN)/pytest $(NO_TORCH) -m acceptance --timeout 1500 $(ARGS)

fuzz: $(READY) ## Fuzz the command stream, one-shot messages and programs with atheris, for ten minutes
	$(BIN)/pip install -q atheris
	$(BIN)/python -m tests.faults.fuzz .fuzz -artifact_prefix=.fuzz/ -max_total_time=600 $(ARGS)

lint: $(READY) $(TORCH)/.ready tools ## Check style, types, imports, the protos and the generated code
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(TORCH)/bin/mypy
	$(BIN)/lint-imports
	buf lint proto
	! git cat-file -e main:proto/buf.yaml || buf breaking proto --against '.git#branch=main,subdir=proto'
	$(BIN)/python -m codegen --check

generate: $(READY) ## Write all that follows from the declarations
	$(BIN)/python -m codegen

# ARGS chooses parts and rows, and ARGS=--write puts the tables into docs/. See docs/benchmarks.md.
bench: bench-transport bench-operators bench-pytorch bench-pool ## Install the peers, and run the four benchmarks

bench-transport: .peers/transport/.ready $(TORCH)/.ready .peers/triton/.ready ## Time launches and calls beside torch RPC and Triton; needs micromamba and Go
	.peers/transport/bin/python -m benchmarks.transport $(ARGS)

bench-operators: $(TORCH)/.ready ## Time operators beside torchvision and mmcv; needs micromamba
	$(TORCH)/bin/python -m benchmarks.operators $(ARGS)

bench-pytorch: $(TORCH)/.ready ## Time torchvision and mmcv on the pool, beside their own CPU operators; needs micromamba
	$(TORCH)/bin/python -m benchmarks.pytorch $(ARGS)

bench-pool: .peers/pool/.ready ## Measure scaling, fair shares and the load generator; needs Node.js
	.peers/pool/bin/python -m benchmarks.pool $(ARGS)

tools: ## Install buf and grpcurl with micromamba, unless they are on the PATH
	@(command -v buf && command -v grpcurl) >/dev/null || \
		micromamba create -q -y -p $(CURDIR)/.tools -c conda-forge buf grpcurl

constraints: ## Pin the newest versions of the dependencies
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install -q -e '.[dev]'
	(head -1 constraints.txt; $(BIN)/pip freeze --exclude-editable) > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@

.peers/transport/.ready .peers/pool/.ready: .peers/%/.ready: pyproject.toml benchmarks/%/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q -e . -r benchmarks/$*/requirements.txt
	@touch $@

# Debian's packages take root. Without them, the tests that need them skip.
.peers/deploy/.ready:
	-apt-get update -qq && apt-get install -qq -y --no-install-recommends haproxy dnsmasq-base python3-venv systemd
	micromamba create -q -y -p $(CURDIR)/$(@D) -c conda-forge \
		docker-compose etcd kubernetes-client kubernetes-helm kubernetes-server
	@touch $@

$(TORCH)/conda-meta:
	micromamba create -q -y -p $(CURDIR)/$(@D) -c conda-forge python=3.11 pip 'mmcv=2.2.0=cpu*' 'torchvision=*=cpu*'

# mmcv-lite has mmcv's name, so it lies apart, for the tests that put it on their path.
$(TORCH)/.ready: pyproject.toml constraints.txt | $(TORCH)/conda-meta
	$(@D)/bin/pip install -q -c constraints.txt -e '.[dev]' opencv-python-headless
	$(@D)/bin/pip install -q --no-deps --upgrade --target $(@D)/mmcv-lite mmcv-lite==2.2.0
	@touch $@

# Triton's Python back end returns empty outputs with NumPy 2, and needs the stub that was built for its Python.
TRITON := .peers/triton/lib/python3.11/site-packages/pytriton/tritonserver
.peers/triton/.ready:
	rm -rf $(@D)
	micromamba create -q -y -p $(CURDIR)/$(@D) -c conda-forge python=3.11 pip 'numpy<2' 'torchvision=*=cpu*'
	$(@D)/bin/pip install -q nvidia-pytriton==0.7.0
	cp $(TRITON)/python_backend_stubs/3.11/triton_python_backend_stub $(TRITON)/backends/python
	ln -s $(CURDIR)/$(TRITON) $(@D)/server
	@touch $@
