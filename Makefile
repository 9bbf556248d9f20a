SHELL := bash
ROS := . .venv/ros/env.sh &&
# Containers often set this. Every node and command would then compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench setup docs clean

demo: setup  ## a rendered ride through the nodes, to a call, its evidence, a bag and a report
	@$(ROS) sportsense drafting demo --ros --out demo

test: setup
	@$(ROS) OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

bench: setup  ## all benchmarks, or some: make bench ARGS="speed graph"
	@$(ROS) python -m benchmarks $(ARGS)

docs: setup
	.venv/bin/python tools/reference.py > docs/reference.md
	.venv/bin/python -m rowing_ros.features.reference > docs/rowing_features.md

setup:
	@tools/setup

clean:
	rm -rf .venv build install log
