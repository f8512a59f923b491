description: Dask workers in Slurm jobs; copy it, and set interface to reach other nodes
kind: slurm
jobs: 8                # workers in all
cores: 1               # workers in each Slurm job
memory_gb: 4           # for each worker
walltime: 01:00:00     # a job that ends is replaced
# interface: ib0       # the network that the nodes share; without it, jobs stay on this node
# partition: short
# account: my-lab
# directives: [--qos=normal]
# prologue: [module load R]
