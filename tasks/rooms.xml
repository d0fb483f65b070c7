<!-- A ball that is pushed about four rooms. Each wall between two rooms has a doorway, and discs mark the two goals. -->
<mujoco model="rooms">
  <option timestep="0.02" gravity="0 0 0" integrator="implicitfast"/>
  <default>
    <geom type="box" condim="1" rgba="0.5 0.45 0.4 1"/>
    <joint type="slide" damping="4"/>
    <motor gear="4" ctrlrange="-1 1"/>
    <site type="cylinder" size="0.2 0.002"/>
  </default>
  <visual><headlight ambient="0.4 0.4 0.4"/></visual>
  <worldbody>
    <geom type="plane" size="1.1 1.1 0.1" contype="0" conaffinity="0" rgba="0.85 0.85 0.8 1"/>
    <site name="first_goal" pos="0.65 0.65 0" rgba="0.2 0.7 0.3 1"/>
    <site name="second_goal" pos="0.65 -0.65 0" rgba="0.9 0.6 0.1 1"/>
    <geom pos="0 1.1 0.06" size="1.2 0.1 0.2"/>
    <geom pos="0 -1.1 0.06" size="1.2 0.1 0.2"/>
    <geom pos="1.1 0 0.06" size="0.1 1.2 0.2"/>
    <geom pos="-1.1 0 0.06" size="0.1 1.2 0.2"/>
    <geom pos="0 0 0.06" size="0.3 0.04 0.2"/>
    <geom pos="0 0 0.06" size="0.04 0.3 0.2"/>
    <geom pos="0.85 0 0.06" size="0.15 0.04 0.2"/>
    <geom pos="-0.85 0 0.06" size="0.15 0.04 0.2"/>
    <geom pos="0 0.85 0.06" size="0.04 0.15 0.2"/>
    <geom pos="0 -0.85 0.06" size="0.04 0.15 0.2"/>
    <body name="ball" pos="0 0 0.06">
      <joint name="x" axis="1 0 0"/>
      <joint name="y" axis="0 1 0"/>
      <geom type="sphere" size="0.06" mass="0.5" rgba="0.2 0.4 0.8 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="x" joint="x"/>
    <motor name="y" joint="y"/>
  </actuator>
</mujoco>
