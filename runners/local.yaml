description: Worker processes on this machine
kind: local
# jobs: 4    # by default one for each core, or as many as the free memory holds
