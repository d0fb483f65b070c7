<!-- A desk arm with four position servos, and a ball that marks its goal. -->
<mujoco model="arm">
  <compiler angle="radian"/>
  <option timestep="0.004" integrator="implicitfast"/>
  <default>
    <joint axis="0 1 0" damping="0.2" armature="0.02"/>
    <geom type="capsule" contype="0" conaffinity="0" rgba="0.35 0.6 0.25 1"/>
    <position kp="60" dampratio="1" forcerange="-20 20" inheritrange="1"/>
  </default>
  <visual><headlight ambient="0.35 0.35 0.35" diffuse="0.3 0.3 0.3"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.55 0.7 0.85" rgb2="0.95 0.95 0.95" width="32" height="192"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.5 0.55 0.5" rgb2="0.6 0.65 0.6" width="64" height="64"/>
    <material name="floor" texture="tiles" texuniform="true" texrepeat="2 2"/>
  </asset>
  <worldbody>
    <light pos="0.5 -1 2" dir="-0.2 0.5 -1"/>
    <geom name="floor" type="plane" size="0 0 0.5" material="floor" rgba="1 1 1 1"/>
    <body name="ball" mocap="true">
      <geom type="sphere" size="0.03" rgba="0.85 0.3 0.1 0.6"/>
    </body>
    <body name="turret" pos="0 0 0.06">
      <joint name="turn" axis="0 0 1" range="-1.5 1.5"/>
      <geom type="cylinder" size="0.06 0.06" mass="1" rgba="0.25 0.27 0.3 1"/>
      <body name="upper_arm" pos="0 0 0.09">
        <joint name="shoulder" range="-0.9 1.5"/>
        <geom size="0.028" fromto="0 0 0 0 0 0.3" mass="0.7"/>
        <body name="forearm" pos="0 0 0.3">
          <joint name="elbow" range="0.1 2.5"/>
          <geom size="0.022" fromto="0 0 0 0 0 0.25" mass="0.4"/>
          <body name="hand" pos="0 0 0.25">
            <joint name="wrist" range="-1 1.6"/>
            <geom size="0.015" fromto="0 0 0 0 0 0.1" mass="0.15" rgba="0.25 0.27 0.3 1"/>
            <site name="tip" pos="0 0 0.11" size="0.01"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="turn" joint="turn"/>
    <position name="shoulder" joint="shoulder"/>
    <position name="elbow" joint="elbow"/>
    <position name="wrist" joint="wrist"/>
  </actuator>
  <keyframe>
    <key name="home" qpos="0 0.2 1.5 0.4"/>
  </keyframe>
</mujoco>
