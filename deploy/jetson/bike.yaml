# Any parameter of docs/reference.md may stand here. After a change: sudo systemctl restart sportsense
/**:
  ros__parameters:
    # A CSI camera; a USB one is /dev/video0. Calibrate it at this size.
    source: "nvarguscamerasrc sensor-id=0 ! video/x-raw(memory:NVMM),width=1920,height=1080,framerate=30/1 ! nvvidconv ! video/x-raw,format=I420"
    camera: /etc/sportsense/camera.yaml
    mount: /etc/sportsense/mount.yaml
    rule: 12m25s
    model: auto
    # Beyond this, the oldest files of earlier rides go, but never evidence or the files about a call.
    budget_gb: 100
