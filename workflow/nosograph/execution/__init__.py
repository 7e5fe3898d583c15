"""How a run is planned and how its jobs are started."""
