description: A Dask cluster on this machine, or one that is already running
kind: dask
# jobs: 4                        # workers of the cluster that simkit starts
# address: tcp://10.0.0.5:8786   # join this scheduler instead
# dashboard: 127.0.0.1:8787      # Dask's dashboard, which needs bokeh
