"""What every app needs: pages, endpoints, jobs and start-up. It uses no other app."""
