"""Both ends of a job: what the rules ask of the config, and what a script is given."""
