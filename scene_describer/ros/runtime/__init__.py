"""What every node needs: parameters, health, threads and TF."""
