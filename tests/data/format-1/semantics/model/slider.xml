<mujoco model="slider with a marker">
  <option timestep="0.05" gravity="0 0 0"/>
  <worldbody>
    <body name="marker" mocap="true" pos="3 0 0">
      <geom size="0.1" mass="1" contype="0" conaffinity="0"/>
    </body>
    <body name="puck">
      <joint name="x" type="slide" axis="1 0 0" damping="1" actuatorfrcrange="-88 88"/>
      <geom type="sphere" size="0.1" mass="0.5"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="x"/>
  </actuator>
</mujoco>
