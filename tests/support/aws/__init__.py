"""moto behind a layer that refuses what AWS refuses, records calls and injects faults. See `bench.Aws`."""
